<?xml version="1.0" encoding="utf-8"?>
<!-- The configuration of both plugins. The patch hook turns proguard on if the app has a mapping. -->
<resources>
    <switch>
        <proguard>false</proguard>
        <patchLog>false</patchLog>
        <catchReflectException>true</catchReflectException>
        <forceInsertLambda>true</forceInsertLambda>
        <!-- By default a method that calls no other gets no guard, and cannot be patched. -->
        <turnOnHotfixMethod>true</turnOnHotfixMethod>
    </switch>
    <!-- The empty prefix matches every class of the app. -->
    <packname><name/></packname>
    <hotfixMethod><name>.*</name></hotfixMethod>
    <!-- An added class gets into the patch only if its top-level package is that of this name. The shim repeats it. -->
    <patchPackname><name>app.robust</name></patchPackname>
</resources>
