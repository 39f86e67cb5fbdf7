<resources><string name="pay">Bezahlen</string></resources>
