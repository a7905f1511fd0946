<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <comment xml:lang="fr">modèle ONNX</comment>
    <glob pattern="*.onnx"/>
  </mime-type>
  <mime-type type="text/x-onnx">
    <comment>ONNX model as text</comment>
    <comment xml:lang="fr">modèle ONNX sous forme de texte</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.onnxtxt"/>
    <glob pattern="*.onnxtext"/>
  </mime-type>
</mime-info>
