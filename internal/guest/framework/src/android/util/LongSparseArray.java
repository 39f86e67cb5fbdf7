package android.util;

import patchproof.guest.SortedPairs;

public class LongSparseArray<E> implements Cloneable {
    private SortedPairs<E> mPairs = new SortedPairs<E>();

    public LongSparseArray() {}

    public LongSparseArray(int capacity) {}

    public int size() { return mPairs.size(); }

    public E get(long key) { return get(key, null); }

    public E get(long key, E fallback) { return mPairs.get(key, fallback); }

    public void put(long key, E value) { mPairs.put(key, value); }

    public void append(long key, E value) { put(key, value); }

    public void delete(long key) { mPairs.remove(key); }

    public void clear() { mPairs.clear(); }

    public long keyAt(int index) { return mPairs.getKeyAt(index); }

    public E valueAt(int index) { return mPairs.getValueAt(index); }

    public int indexOfKey(long key) { return mPairs.findKey(key); }

    public int indexOfValue(E value) { return mPairs.findValue(value, true); }

    public void remove(long key) { delete(key); }

    public void setValueAt(int index, E value) { mPairs.put(keyAt(index), value); }

    public void removeAt(int index) { mPairs.remove(keyAt(index)); }

    @Override
    public LongSparseArray<E> clone() {
        LongSparseArray<E> copy = new LongSparseArray<E>();
        copy.mPairs = mPairs.copy();
        return copy;
    }

    @Override
    public String toString() { return mPairs.toString(); }
}
