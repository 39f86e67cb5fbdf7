<resources>
    <string name="greeting">Hello %s, café</string>
</resources>
