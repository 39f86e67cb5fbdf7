<resources><string name="about">About</string><color name="blue">#00f</color><attr name="alpha"/></resources>
