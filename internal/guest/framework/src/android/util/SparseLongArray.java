package android.util;

import patchproof.guest.SortedPairs;

public class SparseLongArray implements Cloneable {
    private SortedPairs<Long> mPairs = new SortedPairs<Long>();

    public SparseLongArray() {}

    public SparseLongArray(int capacity) {}

    public int size() { return mPairs.size(); }

    public long get(int key) { return get(key, 0); }

    public long get(int key, long fallback) { return mPairs.get(key, fallback); }

    public void put(int key, long value) { mPairs.put(key, value); }

    public void append(int key, long value) { put(key, value); }

    public void delete(int key) { mPairs.remove(key); }

    public void clear() { mPairs.clear(); }

    public int keyAt(int index) { return (int) mPairs.getKeyAt(index); }

    public long valueAt(int index) { return mPairs.getValueAt(index); }

    public int indexOfKey(int key) { return mPairs.findKey(key); }

    public int indexOfValue(long value) { return mPairs.findValue(value, false); }

    public void removeAt(int index) { mPairs.remove(keyAt(index)); }

    @Override
    public SparseLongArray clone() {
        SparseLongArray copy = new SparseLongArray();
        copy.mPairs = mPairs.copy();
        return copy;
    }

    @Override
    public String toString() { return mPairs.toString(); }
}
