package java.text;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import patchproof.builtin.Host;

/** Supports patterns with literal affixes, one grouping size, and no exponent, percent or negative part. */
public class DecimalFormat extends NumberFormat {
    private static final String AFFIX = "([^-+#0-9.,;%'*@E\u00a4\u2030]*)";

    public DecimalFormat(String pattern) {
        Matcher parts = Pattern.compile(AFFIX + "(#*,?#*)(0*)(?:\\.(0*)(#*))?" + AFFIX).matcher(pattern);
        if (!parts.matches() || (parts.group(2) + parts.group(3)).replace(",", "").isEmpty()
                || pattern.matches(".*[,.]" + AFFIX) || pattern.contains(",.")) {
            throw Host.lacks("java.text.DecimalFormat for " + pattern);
        }
        String integer = parts.group(2) + parts.group(3);
        prefix = parts.group(1);
        suffix = parts.group(6);
        isGroupingUsed = integer.contains(",");
        groupingSize = isGroupingUsed ? integer.length() - integer.indexOf(',') - 1 : 0;
        minFractionDigits = parts.group(4) == null ? 0 : parts.group(4).length();
        maxFractionDigits = parts.group(4) == null ? 0 : minFractionDigits + parts.group(5).length();
        // Without any zero, the digit before the point counts as one.
        minIntegerDigits = Math.max(parts.group(3).length(), minFractionDigits == 0 ? 1 : 0);
    }
}
