<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="patchproof" tests="2" failures="1" errors="0" skipped="0" time="0.779">
 <testsuite name="stored" tests="2" failures="1" errors="0" skipped="0" time="0.779">
  <testcase classname="stored.integrity" name="integrity/wrong-signer on builtin:19" time="0.458">
   <failure message="start 3: the scheme applied a patch that it had to refuse" type="fail (fixed)">integrity/wrong-signer with stored on builtin:19 (API 19, builtin): fail, fixed&#xA;  reason  start 3: the scheme applied a patch that it had to refuse&#xA;  steps   start 1, probe base: probe saw app.Price.tax = &#34;10&#34;; scheme said no (&#34;no patch&#34;)&#xA;          start 1, apply fix: scheme said yes (&#34;saved for the next start&#34;)&#xA;          start 2, probe fix: probe saw app.Price.tax = &#34;fix 944806743&#34;; scheme said yes (&#34;patch loaded&#34;)&#xA;          start 2, apply next: scheme said yes (&#34;saved for the next start&#34;)&#xA;          start 3, probe fix: probe saw app.Price.tax = &#34;next 203505883&#34;; scheme said yes (&#34;patch loaded&#34;)&#xA;  rerun   patchproof run --case integrity/wrong-signer --scheme scheme --device builtin:19</failure>
  </testcase>
  <testcase classname="stored.preverify" name="preverify/new-instance on builtin:19" time="0.321"></testcase>
  <system-out>2 trials on API 19 ran on the built-in runtime, a model of Dalvik and ART, which certifies nothing.</system-out>
 </testsuite>
</testsuites>
