package java.util;

final class ReverseIterator<E> implements Iterator<E> {
    private final ListIterator<E> iterator;

    ReverseIterator(List<E> list) { iterator = list.listIterator(list.size()); }

    public boolean hasNext() { return iterator.hasPrevious(); }

    public E next() { return iterator.previous(); }

    public void remove() { iterator.remove(); }
}
