package java.util;

import java.io.Serializable;
import patchproof.builtin.Host;

public class BitSet implements Serializable {
    private long[] words = new long[1];

    public BitSet() {}

    public BitSet(int size) {
        if (size < 0) {
            throw new NegativeArraySizeException("size: " + size);
        }
    }

    public boolean get(int bit) { return bit >> 6 < words.length && (words[bit >> 6] & 1L << bit) != 0; }

    public void set(int bit) { set(bit, true); }

    public void clear(int bit) { set(bit, false); }

    public void clear() { words = new long[1]; }

    public void set(int bit, boolean on) {
        if (bit >> 6 >= words.length) {
            words = Arrays.copyOf(words, (bit >> 5) + 1);
        }
        words[bit >> 6] = on ? words[bit >> 6] | 1L << bit : words[bit >> 6] & ~(1L << bit);
    }

    public void set(int start, int end) {
        Host.checkRange(Integer.MAX_VALUE, start, end - start);
        while (start < end) {
            set(start++);
        }
    }

    public void clear(int start, int end) {
        Host.checkRange(Integer.MAX_VALUE, start, end - start);
        while (start < end) {
            clear(start++);
        }
    }

    public int nextClearBit(int bit) {
        while (get(bit)) {
            bit++;
        }
        return bit;
    }

    public int nextSetBit(int bit) {
        while (bit >> 6 < words.length && !get(bit)) {
            bit++;
        }
        return get(bit) ? bit : -1;
    }

    public int length() {
        int used = words.length;
        while (used > 1 && words[used - 1] == 0) {
            used--;
        }
        return 64 * used - Long.numberOfLeadingZeros(words[used - 1]);
    }

    public boolean isEmpty() { return length() == 0; }

    public int cardinality() {
        int count = 0;
        for (long word : words) {
            count += Long.bitCount(word);
        }
        return count;
    }

    public boolean equals(Object other) { return other instanceof BitSet && toString().equals(other.toString()); }

    public int hashCode() {
        long hash = 1234;
        for (int i = 0; i < words.length; i++) {
            hash ^= words[i] * (i + 1);
        }
        return (int) (hash >> 32 ^ hash);
    }

    public String toString() {
        StringBuilder out = new StringBuilder("{");
        for (int bit = nextSetBit(0); bit >= 0; bit = nextSetBit(bit + 1)) {
            out.append(out.length() == 1 ? "" : ", ").append(bit);
        }
        return out + "}";
    }
}
