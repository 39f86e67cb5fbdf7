package android.util;

import patchproof.guest.SortedPairs;

public class SparseBooleanArray implements Cloneable {
    private SortedPairs<Boolean> mPairs = new SortedPairs<Boolean>();

    public SparseBooleanArray() {}

    public SparseBooleanArray(int capacity) {}

    public int size() { return mPairs.size(); }

    public boolean get(int key) { return get(key, false); }

    public boolean get(int key, boolean fallback) { return mPairs.get(key, fallback); }

    public void put(int key, boolean value) { mPairs.put(key, value); }

    public void append(int key, boolean value) { put(key, value); }

    public void delete(int key) { mPairs.remove(key); }

    public void clear() { mPairs.clear(); }

    public int keyAt(int index) { return (int) mPairs.getKeyAt(index); }

    public boolean valueAt(int index) { return mPairs.getValueAt(index); }

    public int indexOfKey(int key) { return mPairs.findKey(key); }

    public int indexOfValue(boolean value) { return mPairs.findValue(value, false); }

    @Override
    public SparseBooleanArray clone() {
        SparseBooleanArray copy = new SparseBooleanArray();
        copy.mPairs = mPairs.copy();
        return copy;
    }

    @Override
    public String toString() { return mPairs.toString(); }
}
