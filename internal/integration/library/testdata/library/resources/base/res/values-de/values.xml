<resources>
    <string name="greeting">Hallo %s</string>
</resources>
