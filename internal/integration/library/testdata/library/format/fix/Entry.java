package app;

import java.util.*;
import java.text.*;
import java.math.*;
public class Entry {
    public static String run() throws Exception {
        SimpleDateFormat f = new SimpleDateFormat("yyyy-MM-dd", Locale.US);
        f.setTimeZone(TimeZone.getTimeZone("UTC"));
        return String.format(Locale.US, "%s %,d %.2f %s %s", ("new " + patchproof.probe.Mark.VALUE), 1234567, 2.344, f.format(new Date(86400000L)), new BigDecimal("1.005").setScale(2, RoundingMode.HALF_UP));
    }
}
