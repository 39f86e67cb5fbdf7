package java.util;

import java.io.Serializable;
import patchproof.builtin.Host;

/** A binary heap, so that equal elements and iteration have a device's order. */
public class PriorityQueue<E> extends AbstractQueue<E> implements Serializable {
    private final List<E> heap = new ArrayList<>();
    private Comparator<? super E> order;

    public PriorityQueue() {}

    public PriorityQueue(int capacity) { this(capacity, null); }

    public PriorityQueue(int capacity, Comparator<? super E> order) {
        if (capacity < 1) {
            throw new IllegalArgumentException("capacity: " + capacity);
        }
        this.order = order;
    }

    @SuppressWarnings("unchecked")
    public PriorityQueue(Collection<? extends E> initial) {
        order = initial instanceof SortedSet ? ((SortedSet<E>) initial).comparator()
                : initial instanceof PriorityQueue ? ((PriorityQueue<E>) initial).order : null;
        if (Host.api() < 24) {
            addAll(initial);
            return;
        }
        for (E element : initial) {
            heap.add(Objects.requireNonNull(element));
        }
        for (int i = size() / 2 - 1; i >= 0; i--) {
            siftDown(i);
        }
    }

    private boolean isLess(int i, int j) { return Arrays.compare(order, heap.get(i), heap.get(j)) < 0; }

    private void siftUp(int index) {
        for (int child = index; child > 0 && isLess(child, (child - 1) / 2); child = (child - 1) / 2) {
            Collections.swap(heap, child, (child - 1) / 2);
        }
    }

    private void siftDown(int index) {
        for (int parent = index, child; 2 * parent + 1 < size(); parent = child) {
            child = 2 * parent + 1;
            child += child + 1 < size() && isLess(child + 1, child) ? 1 : 0;
            if (!isLess(child, parent)) {
                return;
            }
            Collections.swap(heap, child, parent);
        }
    }

    private E removeAt(int index) {
        Collections.swap(heap, index, size() - 1);
        E removed = heap.remove(size() - 1);
        if (index < size()) {
            siftDown(index);
            siftUp(index);
        }
        return removed;
    }

    public Comparator<? super E> comparator() { return order; }

    public int size() { return heap.size(); }

    public E peek() { return isEmpty() ? null : heap.get(0); }

    public E poll() { return isEmpty() ? null : removeAt(0); }

    public boolean offer(E element) {
        Objects.requireNonNull(element);
        if (!isEmpty()) {
            Arrays.compare(order, element, heap.get((size() - 1) / 2)); // throws before the heap is changed
        }
        heap.add(element);
        siftUp(size() - 1);
        return true;
    }

    public boolean remove(Object element) {
        int index = heap.indexOf(element);
        return index >= 0 && removeAt(index) != null;
    }

    public Iterator<E> iterator() {
        final Iterator<E> elements = heap.iterator();
        return new Iterator<E>() {
            public boolean hasNext() { return elements.hasNext(); }
            public E next() { return elements.next(); }
            public void remove() { throw Host.lacks("removal through the iterator of a java.util.PriorityQueue"); }
        };
    }
}
