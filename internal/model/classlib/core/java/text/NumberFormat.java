package java.text;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.Objects;
import patchproof.builtin.Host;

/** Formats decimal numbers with the symbols that all locales of the model share. It does not parse. */
public abstract class NumberFormat extends Format {
    int minIntegerDigits, minFractionDigits, maxFractionDigits, groupingSize;
    boolean isGroupingUsed;
    String prefix = "", suffix = "";
    private RoundingMode roundingMode = RoundingMode.HALF_EVEN;

    NumberFormat() {}

    public static final NumberFormat getInstance() { return new DecimalFormat("#,##0.###"); }

    public static NumberFormat getInstance(Locale locale) { return getInstance(); }

    public static final NumberFormat getNumberInstance() { return getInstance(); }

    public static NumberFormat getNumberInstance(Locale locale) { return getInstance(); }

    public void setMinimumFractionDigits(int count) {
        minFractionDigits = Math.max(count, 0);
        maxFractionDigits = Math.max(maxFractionDigits, minFractionDigits);
    }

    public void setMaximumFractionDigits(int count) {
        maxFractionDigits = Math.max(count, 0);
        minFractionDigits = Math.min(minFractionDigits, maxFractionDigits);
    }

    public void setMinimumIntegerDigits(int count) { minIntegerDigits = Math.max(count, 0); }

    public void setGroupingUsed(boolean isUsed) { isGroupingUsed = isUsed; }

    public void setRoundingMode(RoundingMode mode) { roundingMode = Objects.requireNonNull(mode); }

    public final String format(long value) { return formatDecimal(BigDecimal.valueOf(value), value < 0); }

    /** Releases differ in whether they round the binary value or its shortest decimal form. */
    public final String format(double value) {
        if (Math.abs(value) < 1e15 && Double.compare(value, -0.0) != 0) {
            boolean isNegative = value < 0;
            String text = formatDecimal(BigDecimal.valueOf(value), isNegative);
            if (maxFractionDigits < 15 && text.equals(formatDecimal(new BigDecimal(value), isNegative))) {
                return text;
            }
        }
        throw Host.lacks("java.text.NumberFormat for " + value);
    }

    String formatObject(Object value) {
        if (!(value instanceof Number)) {
            throw new IllegalArgumentException("Cannot format given Object as a Number");
        } else if (value instanceof Double || value instanceof Float) {
            return format(((Number) value).doubleValue());
        }
        BigDecimal decimal = new BigDecimal(value.toString());
        return formatDecimal(decimal, decimal.signum() < 0);
    }

    private String formatDecimal(BigDecimal value, boolean isNegative) {
        String[] parts = value.setScale(maxFractionDigits, roundingMode).abs().toPlainString()
                .concat(".").split("\\.", -1);
        StringBuilder integer = new StringBuilder(parts[0].equals("0") ? "" : parts[0]);
        String fraction = parts[1];
        while (fraction.length() > minFractionDigits && fraction.endsWith("0")) {
            fraction = fraction.substring(0, fraction.length() - 1);
        }
        while (integer.length() < Math.max(minIntegerDigits, fraction.isEmpty() ? 1 : 0)) {
            integer.insert(0, '0');
        }
        for (int i = integer.length() - groupingSize; isGroupingUsed && groupingSize > 0 && i > 0; i -= groupingSize) {
            integer.insert(i, ',');
        }
        return (isNegative ? "-" : "") + prefix + integer + (fraction.isEmpty() ? "" : "." + fraction) + suffix;
    }
}
