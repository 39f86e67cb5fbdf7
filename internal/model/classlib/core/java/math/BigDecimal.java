package java.math;

import java.util.Objects;
import patchproof.builtin.Host;

public class BigDecimal extends Number implements Comparable<BigDecimal> {
    public static final BigDecimal ZERO = valueOf(0), ONE = valueOf(1), TEN = valueOf(10);

    private final BigInteger unscaled;
    private final int scale;

    public BigDecimal(BigInteger unscaled, int scale) {
        this.unscaled = Objects.requireNonNull(unscaled);
        this.scale = scale;
    }

    public BigDecimal(BigInteger value) { this(value, 0); }

    public BigDecimal(int value) { this((long) value); }

    public BigDecimal(long value) { this(BigInteger.valueOf(value), 0); }

    public BigDecimal(String text) {
        if (!text.matches("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?")) {
            throw new NumberFormatException(text);
        }
        String[] parts = text.toLowerCase().split("e");
        int point = parts[0].indexOf('.');
        unscaled = new BigInteger(parts[0].replace(".", "").replace("+", ""));
        scale = (point < 0 ? 0 : parts[0].length() - point - 1) - (parts.length > 1 ? Integer.parseInt(parts[1]) : 0);
    }

    public BigDecimal(double value) {
        if (Double.isInfinite(value) || Double.isNaN(value)) {
            throw new NumberFormatException("Infinite or NaN");
        }
        long bits = Double.doubleToLongBits(value), fraction = bits & (1L << 52) - 1;
        int biased = (int) (bits >> 52) & 0x7ff;
        long mantissa = biased == 0 ? fraction : fraction | 1L << 52;
        int zeroCount = Long.numberOfTrailingZeros(mantissa);
        int exponent = mantissa == 0 ? 0 : Math.max(biased, 1) - 1075 + zeroCount;
        BigInteger odd = BigInteger.valueOf((bits < 0 ? -mantissa : mantissa) >> zeroCount);
        scale = Math.max(-exponent, 0);
        unscaled = exponent >= 0 ? odd.shiftLeft(exponent) : odd.multiply(BigInteger.valueOf(5).pow(scale));
    }

    public static BigDecimal valueOf(long value) { return new BigDecimal(value); }

    public static BigDecimal valueOf(long unscaled, int scale) {
        return new BigDecimal(BigInteger.valueOf(unscaled), scale);
    }

    public static BigDecimal valueOf(double value) { return new BigDecimal(Double.toString(value)); }

    private static BigInteger multiplyByPowerOfTen(BigInteger value, int exponent) {
        return exponent <= 0 ? value : value.multiply(BigInteger.TEN.pow(exponent));
    }

    private static boolean isRoundedAway(RoundingMode mode, int sign, int comparedToHalf, boolean isOdd) {
        switch (mode) {
            case UP: return true;
            case DOWN: return false;
            case CEILING: return sign > 0;
            case FLOOR: return sign < 0;
            case HALF_UP: return comparedToHalf >= 0;
            case HALF_DOWN: return comparedToHalf > 0;
            case HALF_EVEN: return comparedToHalf > 0 || comparedToHalf == 0 && isOdd;
            default: throw new ArithmeticException("Rounding necessary");
        }
    }

    public BigDecimal divide(BigDecimal divisor, int resultScale, RoundingMode mode) {
        int shift = resultScale + divisor.scale - scale;
        BigInteger numerator = multiplyByPowerOfTen(unscaled, shift);
        BigInteger denominator = multiplyByPowerOfTen(divisor.unscaled, -shift);
        BigInteger quotient = numerator.divide(denominator), remainder = numerator.remainder(denominator);
        int sign = numerator.signum() * denominator.signum();
        if (remainder.signum() != 0 && isRoundedAway(mode, sign,
                remainder.abs().shiftLeft(1).compareTo(denominator.abs()), quotient.testBit(0))) {
            quotient = quotient.add(BigInteger.valueOf(sign));
        }
        return new BigDecimal(quotient, resultScale);
    }

    public BigDecimal divide(BigDecimal divisor, int resultScale, int mode) {
        return divide(divisor, resultScale, RoundingMode.valueOf(mode));
    }

    public BigDecimal divide(BigDecimal divisor, RoundingMode mode) { return divide(divisor, scale, mode); }

    public BigDecimal divide(BigDecimal divisor, int mode) { return divide(divisor, scale, mode); }

    /** A terminating quotient needs at most one more digit for each bit of divisor. */
    public BigDecimal divide(BigDecimal divisor) {
        int preferredScale = scale - divisor.scale;
        return divide(divisor, preferredScale + divisor.unscaled.bitLength(), RoundingMode.UNNECESSARY)
                .stripZeros(preferredScale);
    }

    private BigDecimal stripZeros(int minScale) {
        BigDecimal result = this;
        while (result.scale > minScale && result.unscaled.remainder(BigInteger.TEN).signum() == 0) {
            result = new BigDecimal(result.unscaled.divide(BigInteger.TEN), result.scale - 1);
        }
        return result;
    }

    public BigDecimal stripTrailingZeros() {
        if (signum() == 0 && scale != 0) {
            throw Host.lacks("java.math.BigDecimal.stripTrailingZeros of zero, which differs between releases");
        }
        return signum() == 0 ? this : stripZeros(Integer.MIN_VALUE);
    }

    public BigDecimal setScale(int newScale, RoundingMode mode) { return divide(ONE, newScale, mode); }

    public BigDecimal setScale(int newScale, int mode) { return divide(ONE, newScale, mode); }

    public BigDecimal setScale(int newScale) { return divide(ONE, newScale, RoundingMode.UNNECESSARY); }

    public BigDecimal add(BigDecimal other) {
        return new BigDecimal(multiplyByPowerOfTen(unscaled, other.scale - scale)
                .add(multiplyByPowerOfTen(other.unscaled, scale - other.scale)), Math.max(scale, other.scale));
    }

    public BigDecimal subtract(BigDecimal other) { return add(other.negate()); }

    public BigDecimal multiply(BigDecimal other) {
        return new BigDecimal(unscaled.multiply(other.unscaled), scale + other.scale);
    }

    public BigDecimal negate() { return new BigDecimal(unscaled.negate(), scale); }

    public BigDecimal abs() { return signum() < 0 ? negate() : this; }

    public BigDecimal min(BigDecimal other) { return compareTo(other) <= 0 ? this : other; }

    public BigDecimal max(BigDecimal other) { return compareTo(other) >= 0 ? this : other; }

    public BigDecimal movePointLeft(int digitCount) {
        if (digitCount == 0 && scale < 0) {
            throw Host.lacks("java.math.BigDecimal.movePointLeft(0) of a negative scale");
        }
        return new BigDecimal(multiplyByPowerOfTen(unscaled, -scale - digitCount), Math.max(scale + digitCount, 0));
    }

    public BigDecimal movePointRight(int digitCount) { return movePointLeft(-digitCount); }

    public int signum() { return unscaled.signum(); }

    public int scale() { return scale; }

    public int precision() { return unscaled.abs().toString().length(); }

    public BigInteger unscaledValue() { return unscaled; }

    public BigInteger toBigInteger() { return setScale(0, RoundingMode.DOWN).unscaled; }

    public int intValue() { return (int) longValue(); }

    public long longValue() { return toBigInteger().longValue(); }

    public float floatValue() { return Float.parseFloat(toString()); }

    public double doubleValue() { return Double.parseDouble(toString()); }

    public int compareTo(BigDecimal other) { return subtract(other).signum(); }

    public boolean equals(Object other) {
        return other instanceof BigDecimal && scale == ((BigDecimal) other).scale && compareTo((BigDecimal) other) == 0;
    }

    public int hashCode() { throw Host.lacks("java.math.BigDecimal.hashCode"); }

    public String toPlainString() {
        StringBuilder digits = new StringBuilder(multiplyByPowerOfTen(unscaled.abs(), -scale).toString());
        while (digits.length() <= scale) {
            digits.insert(0, '0');
        }
        if (scale > 0) {
            digits.insert(digits.length() - scale, '.');
        }
        return (signum() < 0 ? "-" : "") + digits;
    }

    public String toString() {
        int exponent = precision() - 1 - scale;
        return scale >= 0 && exponent >= -6 ? toPlainString()
                : new BigDecimal(unscaled, precision() - 1).toPlainString() + (exponent > 0 ? "E+" : "E") + exponent;
    }
}
