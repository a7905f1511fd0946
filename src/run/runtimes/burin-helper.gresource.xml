<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/burin/runtimes">
    <file>burin_helper.py</file>
  </gresource>
</gresources>
