<config><domain>new.example</domain></config>
