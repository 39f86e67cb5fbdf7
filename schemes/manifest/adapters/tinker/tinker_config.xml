<?xml version="1.0" encoding="UTF-8"?>
<!-- The configuration of Tinker's patch tool. The patch hook adds the app's Application, the key and NEW_TINKER_ID. -->
<tinkerPatch>
    <issue id="property">
        <ignoreWarning value="false"/>
        <useSign value="true"/>
        <sevenZipPath value="7za"/>
    </issue>
    <issue id="dex">
        <dexMode value="jar"/>
        <pattern value="classes*.dex"/>
        <loader value="com.tencent.tinker.loader.*"/>
        <loader value="com.tencent.tinker.anno.*"/>
        <loader value="adapter.tinker.loader.*"/>
        <loader value="patchproof.probe.*"/>
    </issue>
    <issue id="lib">
        <pattern value="lib/*/*.so"/>
    </issue>
    <issue id="resource">
        <pattern value="res/*"/>
        <pattern value="assets/*"/>
        <pattern value="resources.arsc"/>
        <pattern value="AndroidManifest.xml"/>
    </issue>
</tinkerPatch>
