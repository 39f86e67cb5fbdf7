<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="app.shop" android:versionCode="7">
  <uses-sdk android:minSdkVersion="26" android:targetSdkVersion="34"/>
  <application android:label="@string/pay" android:debuggable="true">
    <activity android:name=".Main" android:launchMode="singleTask" android:configChanges="locale"/>
    <meta-data android:name="ratio" android:value="1.5"/>
  </application>
</manifest>
