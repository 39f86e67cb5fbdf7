package android.util;

import patchproof.guest.SortedPairs;

public class SparseIntArray implements Cloneable {
    private SortedPairs<Integer> mPairs = new SortedPairs<Integer>();

    public SparseIntArray() {}

    public SparseIntArray(int capacity) {}

    public int size() { return mPairs.size(); }

    public int get(int key) { return get(key, 0); }

    public int get(int key, int fallback) { return mPairs.get(key, fallback); }

    public void put(int key, int value) { mPairs.put(key, value); }

    public void append(int key, int value) { put(key, value); }

    public void delete(int key) { mPairs.remove(key); }

    public void clear() { mPairs.clear(); }

    public int keyAt(int index) { return (int) mPairs.getKeyAt(index); }

    public int valueAt(int index) { return mPairs.getValueAt(index); }

    public int indexOfKey(int key) { return mPairs.findKey(key); }

    public int indexOfValue(int value) { return mPairs.findValue(value, false); }

    public void removeAt(int index) { mPairs.remove(keyAt(index)); }

    @Override
    public SparseIntArray clone() {
        SparseIntArray copy = new SparseIntArray();
        copy.mPairs = mPairs.copy();
        return copy;
    }

    @Override
    public String toString() { return mPairs.toString(); }
}
