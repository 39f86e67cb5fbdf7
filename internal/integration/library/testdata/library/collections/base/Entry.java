package app;

import android.util.LruCache;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.net.URLEncoder;
import java.text.DecimalFormat;
import java.text.SimpleDateFormat;
import java.util.Calendar;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

public class Entry {
    public static String run() throws Exception {
        Map<String, Integer> prices = new ConcurrentHashMap<String, Integer>();
        prices.put("plum", 5);
        prices.put("fig", 2);
        prices.put("pear", 3);
        LruCache<String, String> cache = new LruCache<String, String>(2);
        for (String key : new String[] {"a", "b", "c"}) {
            cache.put(key, key);
        }
        BigDecimal total = new BigDecimal("37.04").divide(BigDecimal.valueOf(3), 2, RoundingMode.HALF_UP);
        Calendar calendar = Calendar.getInstance(TimeZone.getTimeZone("UTC"));
        calendar.set(2024, Calendar.FEBRUARY, 28, 12, 0);
        calendar.add(Calendar.DATE, 2);
        SimpleDateFormat dateFormat = new SimpleDateFormat("yyyy-MM-dd", Locale.US);
        dateFormat.setTimeZone(calendar.getTimeZone());
        return Version.getName() + " " + new TreeMap<String, Integer>(prices).tailMap("g")
                + "/" + new TreeSet<String>(prices.keySet()).headSet("plum") + "/" + cache.snapshot().keySet()
                + "/" + new DecimalFormat("#,##0.00").format(total) + "/" + dateFormat.format(calendar.getTime())
                + "/" + URLEncoder.encode("a b&c", "UTF-8");
    }
}
