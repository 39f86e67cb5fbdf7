<resources>
  <string name="pay">Pay</string>
  <string name="alias">@string/pay</string>
  <string name="s1">1</string>
  <string name="s2">2</string>
  <string name="s3">3</string>
  <color name="red">#f00</color>
  <dimen name="gap">4dp</dimen>
  <attr name="tint" format="color"/>
  <style name="Main"><item name="tint">@color/red</item></style>
  <string-array name="steps"><item>@string/pay</item><item>Done</item></string-array>
  <plurals name="items"><item quantity="one">item</item><item quantity="other">items</item></plurals>
</resources>
