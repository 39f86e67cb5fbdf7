<Button xmlns:android="http://schemas.android.com/apk/res/android" android:id="@+id/ok" android:text="@string/alias" android:textColor="?attr/tint" android:tag="@null"/>
