# yaml-language-server: $schema=scheme.schema.json
#
# Tinker, with its own patch tool. ARTIFACTS.txt lists the files that belong in libs/.
version: 1
id: tinker
about: Merges a dex diff with the base in a process of its own, and loads the merged dex at the next start.
versions:
  tool: 1.9.15.5
  runtime: 1.9.15.5

claims:
  api: [19-]
  changes: [method-body, static-init, methods, fields, classes, hierarchy, resources, native]
  target_sdk: 34

app:
  libraries:
    - libs/tinker-android-lib-1.9.15.5.aar
    - libs/tinker-android-loader-1.9.15.5.aar
    - libs/tinker-android-anno-support-1.9.15.5.jar
    - libs/tinker-commons-1.9.15.5.jar
    - libs/aosp-dexutils-1.9.15.5.jar
    - libs/bsdiff-util-1.9.15.5.jar
    - libs/tinker-ziputils-1.9.15.5.jar
  application: adapter.tinker.loader.LoaderApplication
  manifest: |
    <application>
      <service android:name="adapter.tinker.ResultService" android:exported="false"/>
    </application>

shim:
  class: adapter.tinker.loader.TinkerShim
  source: shim

hooks:
  uses:
    - tinker_config.xml
    - libs/tinker-patch-cli-1.9.15.5-all.jar
  base: [java, -XX:TieredStopAtLevel=1, -XX:+UseSerialGC, -cp, libs/*, hooks/TinkerHook.java,
         base, "${out}", "${base.apk}"]
  patch: [java, -XX:TieredStopAtLevel=1, -XX:+UseSerialGC, -cp, libs/*, hooks/TinkerHook.java,
          patch, "${out}", "${base.apk}", "${fixed.apk}", "${base.application}",
          "${keystore.path}", "${keystore.password}", "${keystore.alias}"]

delivery:
  extension: .apk
  effect: cold
