package java.util;

import patchproof.builtin.Host;

public abstract class AbstractList<E> extends AbstractCollection<E> implements List<E> {
    protected transient int modCount;

    protected AbstractList() {}

    public abstract E get(int index);

    public E set(int index, E element) { throw new UnsupportedOperationException(); }

    public void add(int index, E element) { throw new UnsupportedOperationException(); }

    public E remove(int index) { throw new UnsupportedOperationException(); }

    public boolean add(E element) {
        add(size(), element);
        return true;
    }

    public boolean addAll(int index, Collection<? extends E> elements) {
        Host.checkRange(size(), index, 0);
        for (E element : new ArrayList<E>(elements)) {
            add(index++, element);
        }
        return !elements.isEmpty();
    }

    public void clear() { removeRange(0, size()); }

    protected void removeRange(int start, int end) {
        while (end > start) {
            remove(--end);
        }
    }

    public int indexOf(Object element) {
        for (int i = 0; i < size(); i++) {
            if (Objects.equals(element, get(i))) {
                return i;
            }
        }
        return -1;
    }

    public int lastIndexOf(Object element) {
        int i = size() - 1;
        while (i >= 0 && !Objects.equals(element, get(i))) {
            i--;
        }
        return i;
    }

    public Iterator<E> iterator() { return new Cursor(0); }

    public ListIterator<E> listIterator() { return listIterator(0); }

    public ListIterator<E> listIterator(int index) {
        checkIndex(index, size() + 1);
        return new Cursor(index);
    }

    public List<E> subList(int start, int end) {
        if (start < 0 || end > size()) {
            throw new IndexOutOfBoundsException();
        }
        if (start > end) {
            throw new IllegalArgumentException();
        }
        return new Part(start, end - start);
    }

    public boolean equals(Object other) {
        return other instanceof List && Arrays.equals(toArray(), ((List<?>) other).toArray());
    }

    public int hashCode() { return Arrays.hashCode(toArray()); }

    final void checkIndex(int index, int limit) {
        if (index >= 0 && index < limit) {
            return;
        }
        throw new IndexOutOfBoundsException(Host.api() < 24 ? "Invalid index " + index + ", size is " + size()
                                                            : "Index: " + index + ", Size: " + size());
    }

    private final class Cursor implements ListIterator<E> {
        private int next, last = -1, expected = modCount;

        Cursor(int next) { this.next = next; }

        public boolean hasNext() { return next != size(); }

        public boolean hasPrevious() { return next > 0; }

        public int nextIndex() { return next; }

        public int previousIndex() { return next - 1; }

        public E next() {
            check(next < size());
            return get(last = next++);
        }

        public E previous() {
            check(next > 0);
            return get(last = --next);
        }

        public void remove() {
            AbstractList.this.remove(next = last());
            changed();
        }

        public void set(E element) { AbstractList.this.set(last(), element); }

        public void add(E element) {
            check(true);
            AbstractList.this.add(next++, element);
            changed();
        }

        private int last() {
            if (last < 0) {
                throw new IllegalStateException();
            }
            check(true);
            return last;
        }

        private void check(boolean more) {
            if (expected != modCount) {
                throw new ConcurrentModificationException();
            }
            if (!more) {
                throw new NoSuchElementException();
            }
        }

        private void changed() {
            last = -1;
            expected = modCount;
        }
    }

    private final class Part extends AbstractList<E> {
        private final int start;
        private int size;

        Part(int start, int size) {
            this.start = start;
            this.size = size;
        }

        private int outer(int index, int limit) {
            checkIndex(index, limit);
            return start + index;
        }

        public int size() { return size; }

        public E get(int index) { return AbstractList.this.get(outer(index, size)); }

        public E set(int index, E element) { return AbstractList.this.set(outer(index, size), element); }

        public void add(int index, E element) {
            AbstractList.this.add(outer(index, size + 1), element);
            size++;
        }

        public E remove(int index) {
            E removed = AbstractList.this.remove(outer(index, size));
            size--;
            return removed;
        }
    }
}
