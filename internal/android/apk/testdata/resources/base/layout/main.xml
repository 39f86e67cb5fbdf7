<Button xmlns:android="http://schemas.android.com/apk/res/android" android:id="@+id/ok" android:text="@string/pay" android:textColor="?attr/tint" android:tag="@null"/>
