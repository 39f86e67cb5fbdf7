package android.util;

import patchproof.guest.SortedPairs;

public class SparseArray<E> implements Cloneable {
    private SortedPairs<E> mPairs = new SortedPairs<E>();

    public SparseArray() {}

    public SparseArray(int capacity) {}

    public int size() { return mPairs.size(); }

    public E get(int key) { return get(key, null); }

    public E get(int key, E fallback) { return mPairs.get(key, fallback); }

    public void put(int key, E value) { mPairs.put(key, value); }

    public void append(int key, E value) { put(key, value); }

    public void delete(int key) { mPairs.remove(key); }

    public void clear() { mPairs.clear(); }

    public int keyAt(int index) { return (int) mPairs.getKeyAt(index); }

    public E valueAt(int index) { return mPairs.getValueAt(index); }

    public int indexOfKey(int key) { return mPairs.findKey(key); }

    public int indexOfValue(E value) { return mPairs.findValue(value, true); }

    public void remove(int key) { delete(key); }

    public void setValueAt(int index, E value) { mPairs.put(keyAt(index), value); }

    public void removeAt(int index) { mPairs.remove(keyAt(index)); }

    @Override
    public SparseArray<E> clone() {
        SparseArray<E> copy = new SparseArray<E>();
        copy.mPairs = mPairs.copy();
        return copy;
    }

    @Override
    public String toString() { return mPairs.toString(); }
}
