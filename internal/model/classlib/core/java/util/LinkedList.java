package java.util;

import java.io.Serializable;

/** A ring buffer, which is as quick at both ends as a list of links. */
@SuppressWarnings("unchecked")
public class LinkedList<E> extends AbstractList<E> implements Deque<E>, Cloneable, Serializable {
    private Object[] ring = new Object[8];
    private int head, size;

    public LinkedList() {}

    public LinkedList(Collection<? extends E> initial) { addAll(initial); }

    private int slot(int index) { return head + index & ring.length - 1; }

    public int size() { return size; }

    public E get(int index) {
        checkIndex(index, size);
        return (E) ring[slot(index)];
    }

    public E set(int index, E element) {
        E old = get(index);
        ring[slot(index)] = element;
        return old;
    }

    public void add(int index, E element) {
        checkIndex(index, size + 1);
        if (size == ring.length) {
            ring = toArray(new Object[2 * size]);
            head = 0;
        }
        if (index == 0) {
            head = slot(-1);
        } else {
            for (int i = size; i > index; i--) {
                ring[slot(i)] = ring[slot(i - 1)];
            }
        }
        ring[slot(index)] = element;
        size++;
        modCount++;
    }

    public E remove(int index) {
        E old = get(index);
        if (index == 0) {
            head = slot(1);
        } else {
            for (int i = index + 1; i < size; i++) {
                ring[slot(i - 1)] = ring[slot(i)];
            }
        }
        size--;
        modCount++;
        return old;
    }

    private int present(int index) {
        if (size == 0) {
            throw new NoSuchElementException();
        }
        return index;
    }

    public void addFirst(E element) { add(0, element); }

    public void addLast(E element) { add(element); }

    public void push(E element) { addFirst(element); }

    public boolean offer(E element) { return add(element); }

    public boolean offerLast(E element) { return add(element); }

    public boolean offerFirst(E element) {
        addFirst(element);
        return true;
    }

    public E getFirst() { return get(present(0)); }

    public E getLast() { return get(present(size - 1)); }

    public E removeFirst() { return remove(present(0)); }

    public E removeLast() { return remove(present(size - 1)); }

    public E peekFirst() { return size == 0 ? null : getFirst(); }

    public E peekLast() { return size == 0 ? null : getLast(); }

    public E pollFirst() { return size == 0 ? null : removeFirst(); }

    public E pollLast() { return size == 0 ? null : removeLast(); }

    public E element() { return getFirst(); }

    public E remove() { return removeFirst(); }

    public E pop() { return removeFirst(); }

    public E peek() { return peekFirst(); }

    public E poll() { return pollFirst(); }

    public Object clone() {
        try {
            LinkedList<E> copy = (LinkedList<E>) super.clone();
            copy.ring = ring.clone();
            return copy;
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }

    public Iterator<E> descendingIterator() { return new ReverseIterator<>(this); }

    public boolean removeFirstOccurrence(Object element) { return remove(element); }

    public boolean removeLastOccurrence(Object element) {
        int index = lastIndexOf(element);
        if (index >= 0) {
            remove(index);
        }
        return index >= 0;
    }
}
