<resources>
  <dimen name="gap">4sp</dimen>
  <style name="Main"><item name="tint">#0f0</item></style>
  <string-array name="steps"><item>Done</item><item>@string/pay</item></string-array>
  <plurals name="items"><item quantity="one">items</item><item quantity="other">item</item></plurals>
</resources>
