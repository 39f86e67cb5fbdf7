version: 1
id: exported
claims: {api: 19-, changes: method-body, target_sdk: 19}
shim: {class: com.example.ExampleShim, prebuilt: shim.dex}
exported: by-hand
delivery: {extension: .jar}
