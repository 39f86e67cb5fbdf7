<resources>
    <string name="greeting">default %s</string>
    <plurals name="items">
        <item quantity="one">%d item</item>
        <item quantity="other">%d items</item>
    </plurals>
    <string-array name="names">
        <item>a</item>
        <item>@string/greeting</item>
    </string-array>
    <integer name="limit">7</integer>
    <bool name="enabled">true</bool>
</resources>
