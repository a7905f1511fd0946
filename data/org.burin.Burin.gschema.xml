<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="burin">
  <schema id="org.burin.Burin" path="/org/burin/Burin/">
    <key name="format-version" type="i">
      <default>0</default>
      <summary>The version of these settings</summary>
    </key>
    <key name="window-size" type="(ii)">
      <default>(1360, 860)</default>
      <summary>The size of a new window</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether a new window is maximized</summary>
    </key>
    <key name="show-outline" type="b">
      <default>true</default>
      <summary>Show the outline</summary>
    </key>
    <key name="show-inspector" type="b">
      <default>true</default>
      <summary>Show the inspector</summary>
    </key>
    <key name="outline-width" type="i">
      <default>230</default>
      <summary>The width of the outline</summary>
    </key>
    <key name="inspector-width" type="i">
      <default>330</default>
      <summary>The width of the inspector</summary>
    </key>
    <key name="panel-height" type="i">
      <default>280</default>
      <summary>The height of the bottom panel</summary>
    </key>
    <key name="run-budget" type="i">
      <range min="0" max="1000000"/>
      <default>512</default>
      <summary>The megabytes of values that the debugger keeps</summary>
    </key>
    <key name="color-scheme" type="s">
      <choices>
        <choice value="system"/>
        <choice value="light"/>
        <choice value="dark"/>
      </choices>
      <default>'system'</default>
      <summary>Light or dark colours</summary>
    </key>
    <key name="recent-files" type="as">
      <default>[]</default>
      <summary>The addresses of recent models, newest first</summary>
    </key>
    <key name="show-minimap" type="b">
      <default>true</default>
      <summary>Show the minimap</summary>
    </key>
    <key name="show-legend" type="b">
      <default>true</default>
      <summary>Show what the colours mean</summary>
    </key>
    <key name="show-names" type="b">
      <default>false</default>
      <summary>Show node names</summary>
    </key>
    <key name="show-attributes" type="b">
      <default>true</default>
      <summary>Show key attributes in nodes</summary>
    </key>
    <key name="show-weights" type="b">
      <default>true</default>
      <summary>Show weights in nodes</summary>
    </key>
    <key name="show-types" type="b">
      <default>true</default>
      <summary>Show types and shapes on edges</summary>
    </key>
    <key name="show-shape-arithmetic" type="b">
      <default>true</default>
      <summary>Show nodes that only compute shapes</summary>
    </key>
    <key name="show-constants" type="b">
      <default>false</default>
      <summary>Show constants as nodes of their own</summary>
    </key>
    <key name="open-flat" type="b">
      <default>false</default>
      <summary>Open models in the flat view</summary>
    </key>
    <key name="left-to-right" type="b">
      <default>false</default>
      <summary>Lay graphs out from left to right</summary>
    </key>
  </schema>
</schemalist>
