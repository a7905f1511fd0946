<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/burin/target">
    <file>lowerings.txt</file>
  </gresource>
</gresources>
