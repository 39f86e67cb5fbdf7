package java.util;

public interface NavigableSet<E> extends SortedSet<E> {
    E lower(E element);
    E floor(E element);
    E ceiling(E element);
    E higher(E element);
    E pollFirst();
    E pollLast();
    Iterator<E> descendingIterator();
    NavigableSet<E> descendingSet();
    NavigableSet<E> headSet(E end, boolean isInclusive);
    NavigableSet<E> tailSet(E start, boolean isInclusive);
    NavigableSet<E> subSet(E start, boolean includesStart, E end, boolean includesEnd);
}
