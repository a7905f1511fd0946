# shellcheck shell=bash
complete -o plusdirs -f -X '!*.@(onnx|onnxtxt|onnxtext)' burin
