package java.util;

import java.io.Serializable;

public class Vector<E> extends AbstractList<E> implements RandomAccess, Serializable {
    private final ArrayList<E> list = new ArrayList<>();

    public Vector() {}

    public Vector(int capacity) {
        if (capacity < 0) {
            throw new IllegalArgumentException("capacity: " + capacity);
        }
    }

    public Vector(Collection<? extends E> initial) { list.addAll(initial); }

    private int checked(int index, int limit) {
        if (index < 0 || index >= limit) {
            throw new ArrayIndexOutOfBoundsException("length=" + size() + "; index=" + index);
        }
        return index;
    }

    public int size() { return list.size(); }

    public synchronized E get(int index) { return list.get(checked(index, size())); }

    public synchronized E set(int index, E element) { return list.set(checked(index, size()), element); }

    public synchronized boolean add(E element) { return super.add(element); }

    public synchronized void add(int index, E element) {
        list.add(checked(index, size() + 1), element);
        modCount++;
    }

    public synchronized E remove(int index) {
        modCount++;
        return list.remove(checked(index, size()));
    }

    public void addElement(E element) { add(element); }

    public E elementAt(int index) { return get(index); }

    public boolean removeElement(Object element) { return remove(element); }

    public void removeAllElements() { clear(); }

    public Enumeration<E> elements() { return Collections.enumeration(new ArrayList<>(list)); }
}
