package java.util;

import java.io.Serializable;

/** The generator is the one that the API's specification prescribes. */
public class Random implements Serializable {
    private static final long MULTIPLIER = 0x5deece66dL, MASK = (1L << 48) - 1;
    private long seed;

    public Random() { this(System.currentTimeMillis() * 31 + System.nanoTime()); }

    public Random(long seed) { this.seed = (seed ^ MULTIPLIER) & MASK; }

    public void setSeed(long seed) { this.seed = (seed ^ MULTIPLIER) & MASK; }

    protected synchronized int next(int bits) {
        seed = seed * MULTIPLIER + 0xb & MASK;
        return (int) (seed >>> 48 - bits);
    }

    public int nextInt() { return next(32); }

    public long nextLong() { return ((long) next(32) << 32) + next(32); }

    public boolean nextBoolean() { return next(1) != 0; }

    public float nextFloat() { return next(24) / (float) (1 << 24); }

    public double nextDouble() { return (((long) next(26) << 27) + next(27)) / (double) (1L << 53); }

    public int nextInt(int bound) {
        if (bound <= 0) {
            throw new IllegalArgumentException("n <= 0: " + bound);
        }
        if ((bound & -bound) == bound) {
            return (int) (bound * (long) next(31) >> 31);
        }
        int bits = next(31);
        while (bits - bits % bound + bound - 1 < 0) {
            bits = next(31);
        }
        return bits % bound;
    }

    public void nextBytes(byte[] into) {
        for (int i = 0, bits = 0; i < into.length; i++, bits >>= 8) {
            into[i] = (byte) (i % 4 == 0 ? bits = nextInt() : bits);
        }
    }
}
