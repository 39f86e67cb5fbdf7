package java.util;

/** The views that Collections hands out. */
final class ReadOnly {
    private ReadOnly() {}

    static <E> Iterator<E> iterator(Collection<E> all) {
        final Iterator<E> elements = all.iterator();
        return new Iterator<E>() {
            public boolean hasNext() { return elements.hasNext(); }
            public E next() { return elements.next(); }
            public void remove() { throw new UnsupportedOperationException(); }
        };
    }

    static final class CollectionView<E> extends AbstractCollection<E> {
        private final Collection<E> all;

        CollectionView(Collection<E> all) { this.all = Objects.requireNonNull(all); }

        public int size() { return all.size(); }

        public Iterator<E> iterator() { return ReadOnly.iterator(all); }
    }

    static final class SetView<E> extends AbstractSet<E> {
        private final Collection<E> all;

        SetView(Collection<E> all) { this.all = Objects.requireNonNull(all); }

        public int size() { return all.size(); }

        public boolean contains(Object element) { return all.contains(element); }

        public Iterator<E> iterator() { return ReadOnly.iterator(all); }
    }

    static final class ListView<E> extends AbstractList<E> {
        private final List<E> list;

        ListView(List<E> list) { this.list = Objects.requireNonNull(list); }

        public int size() { return list.size(); }

        public E get(int index) { return list.get(index); }
    }

    static final class MapView<K, V> extends AbstractMap<K, V> {
        private final Map<K, V> map;

        MapView(Map<K, V> map) { this.map = Objects.requireNonNull(map); }

        public boolean containsKey(Object key) { return map.containsKey(key); }

        public V get(Object key) { return map.get(key); }

        public Set<Entry<K, V>> entrySet() { return new SetView<>(map.entrySet()); }
    }
}
