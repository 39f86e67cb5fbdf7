<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="patchproof" tests="4" failures="2" errors="0" skipped="0" time="55.777">
 <testsuite name="merged-dex" tests="2" failures="0" errors="0" skipped="0" time="24.923">
  <testcase classname="merged-dex.dex2oat" name="dex2oat/killed on adb:127.0.0.1:5555" time="8.789"></testcase>
  <testcase classname="merged-dex.preverify" name="preverify/array on adb:127.0.0.1:5555" time="16.134"></testcase>
  <system-out>2 trials on API 19 ran on an attached device.</system-out>
 </testsuite>
 <testsuite name="prepend" tests="2" failures="2" errors="0" skipped="0" time="30.854">
  <testcase classname="prepend.dex2oat" name="dex2oat/killed on adb:127.0.0.1:5555" time="14.353">
   <failure message="start 3: app.Price.tax returned &#34;10&#34;, not &#34;999692939&#34;" type="fail (stale)">dex2oat/killed with prepend on adb:127.0.0.1:5555 (API 19, adb): fail, stale&#xA;  reason  start 3: app.Price.tax returned &#34;10&#34;, not &#34;999692939&#34;&#xA;  steps   start 1, probe base: probe saw app.Price.tax = &#34;10&#34;; scheme said no (&#34;no patch&#34;)&#xA;          start 2, apply fix: scheme said yes (&#34;saved for the next start&#34;)&#xA;          start 3, probe fix: probe saw app.Price.tax = &#34;10&#34;; scheme said yes (&#34;patch loaded&#34;)&#xA;  log     01-08 13:00:32.490  2110  2110 W dalvikvm: DexOpt: --- END &#39;patch.jar&#39; --- status=0x0009, process failed&#xA;  rerun   patchproof run --case dex2oat/killed --scheme prepend --device adb:127.0.0.1:5555</failure>
  </testcase>
  <testcase classname="prepend.preverify" name="preverify/array on adb:127.0.0.1:5555" time="16.501">
   <failure message="start 2: the app crashed: java.lang.IllegalAccessError: Class ref in pre-verified class resolved to unexpected implementation" type="fail (crash)">preverify/array with prepend on adb:127.0.0.1:5555 (API 19, adb): fail, crash&#xA;  reason  start 2: the app crashed: java.lang.IllegalAccessError: Class ref in pre-verified class resolved to unexpected implementation&#xA;  steps   start 1, probe base: probe saw app.Cart.total = &#34;10&#34;; scheme said no (&#34;no patch&#34;)&#xA;          start 1, apply fix: scheme said yes (&#34;saved for the next start&#34;)&#xA;          start 2, probe fix: crashed&#xA;  log     01-08 13:00:37.050  2216  2231 W dalvikvm: Class resolved by unexpected DEX: Lapp/Cart;(0x41dcc478):0x71d12000 ref [[Lapp/Price;] Lapp/Price;(0x41dcc478):0x71d30000&#xA;          01-08 13:00:37.050  2216  2231 W dalvikvm: (Lapp/Cart; had used a different [Lapp/Price; during pre-verification)&#xA;          01-08 13:00:37.060  2216  2231 E AndroidRuntime: FATAL EXCEPTION: probe&#xA;          01-08 13:00:37.070  2216  2231 E AndroidRuntime: java.lang.IllegalAccessError: Class ref in pre-verified class resolved to unexpected implementation&#xA;  rerun   patchproof run --case preverify/array --scheme prepend --device adb:127.0.0.1:5555</failure>
  </testcase>
  <system-out>2 trials on API 19 ran on an attached device.</system-out>
 </testsuite>
</testsuites>
