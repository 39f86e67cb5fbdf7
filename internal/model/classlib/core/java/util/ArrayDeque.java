package java.util;

import java.io.Serializable;

public class ArrayDeque<E> extends AbstractCollection<E> implements Deque<E>, Cloneable, Serializable {
    private final LinkedList<E> list = new LinkedList<>();

    public ArrayDeque() {}

    public ArrayDeque(int capacity) {}

    public ArrayDeque(Collection<? extends E> initial) { addAll(initial); }

    public int size() { return list.size(); }

    public Iterator<E> iterator() { return list.iterator(); }

    public boolean offerFirst(E element) { return list.offerFirst(Objects.requireNonNull(element)); }

    public boolean offerLast(E element) { return list.offerLast(Objects.requireNonNull(element)); }

    public boolean add(E element) { return offerLast(element); }

    public boolean offer(E element) { return offerLast(element); }

    public void addFirst(E element) { offerFirst(element); }

    public void addLast(E element) { offerLast(element); }

    public void push(E element) { offerFirst(element); }

    public E getFirst() { return list.getFirst(); }

    public E getLast() { return list.getLast(); }

    public E removeFirst() { return list.removeFirst(); }

    public E removeLast() { return list.removeLast(); }

    public E peekFirst() { return list.peekFirst(); }

    public E peekLast() { return list.peekLast(); }

    public E pollFirst() { return list.pollFirst(); }

    public E pollLast() { return list.pollLast(); }

    public E element() { return list.element(); }

    public E remove() { return list.remove(); }

    public E pop() { return list.pop(); }

    public E peek() { return list.peek(); }

    public E poll() { return list.poll(); }

    public Iterator<E> descendingIterator() { return list.descendingIterator(); }

    public boolean removeFirstOccurrence(Object element) { return list.removeFirstOccurrence(element); }

    public boolean removeLastOccurrence(Object element) { return list.removeLastOccurrence(element); }

    public ArrayDeque<E> clone() { return new ArrayDeque<>(this); }
}
