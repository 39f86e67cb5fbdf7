package java.util.concurrent;

import java.util.Iterator;
import java.util.NoSuchElementException;

/** Goes through a copy of a collection. */
class Snapshot<E> implements Iterator<E> {
    private final Object[] elements;
    private int next;
    private E last;

    Snapshot(Object[] elements) { this.elements = elements; }

    void remove(E element) { throw new UnsupportedOperationException(); }

    public boolean hasNext() { return next < elements.length; }

    @SuppressWarnings("unchecked")
    public E next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return last = (E) elements[next++];
    }

    public void remove() {
        if (next == 0) {
            throw new IllegalStateException();
        }
        remove(last);
    }
}
