# yaml-language-server: $schema=scheme.schema.json
#
# Robust, with the code of its two Gradle plugins. ARTIFACTS.txt lists the files that belong in libs/.
version: 1
id: robust
about: Inserts a guard into each method at build time, and redirects it to a patch class at run time.
versions:
  tool: 0.4.99
  runtime: 0.4.99

claims:
  api: [19-]
  changes: [method-body, methods, classes, early-code]
  target_sdk: 34

app:
  libraries:
    - libs/robust-0.4.99.aar
    - libs/autopatchbase-0.4.99.jar

shim:
  class: adapter.robust.RobustShim
  source: shim

hooks:
  class_files: true
  uses:
    - robust.xml
    - hooks/java.options
    - libs/robust-0.4.99.aar
    - libs/autopatchbase-0.4.99.jar
    - libs/gradle-plugin-0.4.99.jar
    - libs/auto-patch-plugin-0.4.99.jar
    - libs/groovy-all-2.4.21.jar
    - libs/javassist-3.27.0-GA.jar
    - libs/asm-9.4.jar
    - libs/asm-commons-9.4.jar
    - libs/asm-tree-9.4.jar
  base: [java, "@hooks/java.options", -cp, libs/*, hooks/RobustHook.java]
  patch: [java, "@hooks/java.options", -cp, libs/*, hooks/RobustHook.java]

delivery:
  extension: .jar
  effect: hot
