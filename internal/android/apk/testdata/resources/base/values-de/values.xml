<resources><string name="pay">Zahlen</string></resources>
