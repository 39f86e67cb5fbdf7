package java.math;

import patchproof.builtin.Host;

public class BigInteger extends Number implements Comparable<BigInteger> {
    public static final BigInteger ZERO = valueOf(0), ONE = valueOf(1), TEN = valueOf(10);

    public BigInteger(String digits) { this(digits, 10); }

    public BigInteger(String digits, int radix) { parse(digits, radix); }

    public BigInteger(byte[] twosComplement) {
        if (twosComplement.length == 0) {
            throw new NumberFormatException("value.length == 0");
        }
        load(twosComplement, 0);
    }

    public BigInteger(int signum, byte[] magnitude) {
        load(magnitude, signum < 0 ? -1 : 1);
        if (signum < -1 || signum > 1 || signum == 0 && signum() != 0) {
            throw new NumberFormatException("Invalid signum: " + signum);
        }
    }

    private native void parse(String digits, int radix);
    /** A sign of zero means two's complement. */
    private native void load(byte[] bytes, int sign);
    public static native BigInteger valueOf(long value);
    public native BigInteger add(BigInteger other);
    public native BigInteger subtract(BigInteger other);
    public native BigInteger multiply(BigInteger other);
    public native BigInteger divide(BigInteger other);
    public native BigInteger remainder(BigInteger other);
    public native BigInteger mod(BigInteger modulus);
    public native BigInteger and(BigInteger other);
    public native BigInteger or(BigInteger other);
    public native BigInteger xor(BigInteger other);
    public native BigInteger modPow(BigInteger exponent, BigInteger modulus);
    public native BigInteger shiftLeft(int bits);
    public native int signum();
    public native int bitLength();
    public native long longValue();
    public native byte[] toByteArray();
    public native String toString(int radix);

    public BigInteger shiftRight(int bits) { return shiftLeft(-bits); }

    public BigInteger negate() { return ZERO.subtract(this); }

    public BigInteger abs() { return signum() < 0 ? negate() : this; }

    public boolean testBit(int bit) {
        if (bit < 0) {
            throw new ArithmeticException("bit: " + bit);
        }
        return (shiftRight(bit).intValue() & 1) != 0;
    }

    public int compareTo(BigInteger other) { return subtract(other).signum(); }

    public int intValue() { return (int) longValue(); }

    public float floatValue() { return Float.parseFloat(toString()); }

    public double doubleValue() { return Double.parseDouble(toString()); }

    public boolean equals(Object other) { return other instanceof BigInteger && compareTo((BigInteger) other) == 0; }

    public int hashCode() { throw Host.lacks("java.math.BigInteger.hashCode"); }

    public String toString() { return toString(10); }

    public BigInteger pow(int exponent) {
        if (exponent < 0) {
            throw new ArithmeticException("Negative exponent");
        }
        BigInteger root = exponent < 2 ? ONE : pow(exponent / 2);
        return root.multiply(root).multiply(exponent % 2 == 0 ? ONE : this);
    }

    public BigInteger min(BigInteger other) { return compareTo(other) < 0 ? this : other; }

    public BigInteger max(BigInteger other) { return compareTo(other) > 0 ? this : other; }
}
