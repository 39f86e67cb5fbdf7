version: 1
id: stored
about: The example scheme, with as many keys as need no tool.
versions: {tool: "1.0", runtime: "2.1"}
claims:
  api: [19, 21-28, 30-]
  changes: [method-body, fields]
  target_sdk: 19
app:
  files: {assets/sdk.txt: sdk.txt}
  manifest: <application><meta-data android:name="sdk" android:value="1"/></application>
shim:
  class: com.example.ExampleShim
  prebuilt: shim.dex
hooks:
  patch: [patchproof, scheme, pack]
  uses: sdk.txt
  env: [SDK_TOKEN]
  class_files: false
delivery: {extension: .jar, effect: cold, ends_process: true}
deadlines: {start: 1m, hook: 5m}
