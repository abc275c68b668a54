<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="model/gltf-binary">
    <comment>glTF model</comment>
    <glob pattern="*.glb"/>
    <glob pattern="*.vrm"/>
    <glob pattern="*.vrma"/>
  </mime-type>
  <mime-type type="model/gltf+json">
    <comment>glTF model</comment>
    <glob pattern="*.gltf"/>
  </mime-type>
  <mime-type type="model/obj">
    <comment>OBJ model</comment>
    <glob pattern="*.obj"/>
  </mime-type>
  <mime-type type="model/vnd.collada+xml">
    <comment>COLLADA model</comment>
    <glob pattern="*.dae"/>
  </mime-type>
  <mime-type type="model/x-fbx">
    <comment>FBX model</comment>
    <glob pattern="*.fbx"/>
    <magic><match type="string" offset="0" value="Kaydara FBX Binary"/></magic>
  </mime-type>
  <mime-type type="model/x-bvh">
    <comment>BVH motion</comment>
    <glob pattern="*.bvh"/>
    <magic><match type="string" offset="0" value="HIERARCHY"/></magic>
  </mime-type>
  <mime-type type="model/x-directx">
    <comment>DirectX model</comment>
    <glob pattern="*.x"/>
    <magic><match type="string" offset="0" value="xof 03"/></magic>
  </mime-type>
  <mime-type type="model/x-everquest">
    <comment>EverQuest archive</comment>
    <glob pattern="*.s3d"/>
    <glob pattern="*.wld"/>
    <magic><match type="string" offset="4" value="PFS "/></magic>
  </mime-type>
</mime-info>
