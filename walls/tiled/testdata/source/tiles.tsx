<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="tiles" tilewidth="32" tileheight="32" tilecount="4" columns="4">
 <image source="tiles.png" width="128" height="32"/>
 <tile id="1"><objectgroup><object id="1" x="0" y="0"><polygon points="0,0 28,0 0,16"/></object></objectgroup></tile>
 <tile id="2"><objectgroup><object id="1" x="2" y="8" width="20" height="20"><ellipse/></object><object id="2" x="5" y="5"><point/></object></objectgroup></tile>
</tileset>
