<config><domain>old.example</domain></config>
