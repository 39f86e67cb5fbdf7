# yaml-language-server: $schema=scheme.schema.json
#
# A small scheme to start from. It passes most cases on changed code and fails others: it checks no
# signature, for one, and drops no crashing patch. Paths start from this file.
version: 1
id: example
about: Puts all of the fixed app's classes first in the class loader.
versions:
  tool: "1.0"
  runtime: "1.0"

claims:
  api: [19-]
  changes: [method-body, static-init, methods, fields, classes, hierarchy]
  # target_sdk: 34             # by default each device's own level

# What your SDK adds to an app.
# app:
#   libraries: [acme.aar, libs/x86/libacme.so]
#   application: com.acme.AcmeApplication
#   manifest: |
#     <application>
#       <service android:name="com.acme.PatchService" android:process=":patch"/>
#     </application>

# The class through which the harness drives your SDK.
shim:
  class: com.example.ExampleShim
  source: shim                 # compiled once you change it, with a JDK and the Android SDK
  prebuilt: shim.dex

# Commands on this machine. Each reads a request as JSON on its standard input.
hooks:
  patch: [patchproof, scheme, pack]
  # patch: [java, -jar, acme-diff.jar, "${base.apk}", "${fixed.apk}", "${out}/patch.jar"]
  # base: [python3, instrument.py]

delivery:
  extension: .jar
  effect: cold                 # hot, if a patch works without a restart

deadlines:
  start: 2m
  hook: 10m
