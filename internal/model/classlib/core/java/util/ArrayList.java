package java.util;

import java.io.Serializable;

@SuppressWarnings("unchecked")
public class ArrayList<E> extends AbstractList<E> implements RandomAccess, Cloneable, Serializable {
    private Object[] elements;
    private int size;

    public ArrayList() { elements = new Object[4]; }

    public ArrayList(int capacity) {
        if (capacity < 0) {
            throw new IllegalArgumentException("capacity < 0: " + capacity);
        }
        elements = new Object[capacity];
    }

    public ArrayList(Collection<? extends E> initial) {
        Object[] given = initial.toArray();
        size = given.length;
        elements = new Object[size + 4];
        System.arraycopy(given, 0, elements, 0, size);
    }

    public int size() { return size; }

    public boolean isEmpty() { return size == 0; }

    public E get(int index) {
        if (index >= size) {
            checkIndex(index, size);
        }
        return (E) elements[index];
    }

    public E set(int index, E element) {
        checkIndex(index, size);
        E old = (E) elements[index];
        elements[index] = element;
        return old;
    }

    public boolean add(E element) {
        if (size == elements.length) {
            grow(size + 1);
        }
        elements[size++] = element;
        modCount++;
        return true;
    }

    public void add(int index, E element) {
        open(index, 1);
        elements[index] = element;
    }

    public boolean addAll(Collection<? extends E> more) { return addAll(size, more); }

    public boolean addAll(int index, Collection<? extends E> more) {
        Object[] given = more.toArray();
        open(index, given.length);
        System.arraycopy(given, 0, elements, index, given.length);
        return given.length > 0;
    }

    private void open(int index, int count) {
        checkIndex(index, size + 1);
        grow(size + count);
        System.arraycopy(elements, index, elements, index + count, size - index);
        size += count;
        modCount++;
    }

    private void grow(int capacity) {
        if (capacity <= elements.length) {
            return;
        }
        Object[] larger = new Object[capacity + size];
        System.arraycopy(elements, 0, larger, 0, size);
        elements = larger;
    }

    public E remove(int index) {
        checkIndex(index, size);
        E old = (E) elements[index];
        removeRange(index, index + 1);
        return old;
    }

    protected void removeRange(int start, int end) {
        System.arraycopy(elements, end, elements, start, size - end);
        for (; start < end; start++) {
            elements[--size] = null;
        }
        modCount++;
    }

    public boolean contains(Object element) { return indexOf(element) >= 0; }

    public Object[] toArray() { return toArray(new Object[size]); }

    public <T> T[] toArray(T[] into) {
        if (into.length < size) {
            into = Arrays.copyOf(into, size);
        }
        System.arraycopy(elements, 0, into, 0, size);
        if (size < into.length) {
            into[size] = null;
        }
        return into;
    }

    public void ensureCapacity(int capacity) { grow(capacity); }

    public void trimToSize() {}

    public Object clone() {
        try {
            ArrayList<E> copy = (ArrayList<E>) super.clone();
            copy.elements = elements.clone();
            return copy;
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }
}
