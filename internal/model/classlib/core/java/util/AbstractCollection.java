package java.util;

public abstract class AbstractCollection<E> implements Collection<E> {
    protected AbstractCollection() {}

    public abstract Iterator<E> iterator();
    public abstract int size();

    public boolean isEmpty() { return size() == 0; }

    public boolean add(E element) { throw new UnsupportedOperationException(); }

    public boolean contains(Object element) {
        for (E own : this) {
            if (Objects.equals(element, own)) {
                return true;
            }
        }
        return false;
    }

    public boolean containsAll(Collection<?> elements) {
        for (Object element : elements) {
            if (!contains(element)) {
                return false;
            }
        }
        return true;
    }

    public boolean addAll(Collection<? extends E> elements) {
        boolean changed = false;
        for (E element : elements) {
            changed |= add(element);
        }
        return changed;
    }

    public boolean remove(Object element) {
        for (Iterator<E> i = iterator(); i.hasNext();) {
            if (Objects.equals(element, i.next())) {
                i.remove();
                return true;
            }
        }
        return false;
    }

    public boolean removeAll(Collection<?> elements) { return filter(elements, false); }

    public boolean retainAll(Collection<?> elements) { return filter(elements, true); }

    public void clear() { filter(Collections.emptyList(), true); }

    private boolean filter(Collection<?> elements, boolean keep) {
        int before = size();
        for (Iterator<E> i = iterator(); i.hasNext();) {
            if (elements.contains(i.next()) != keep) {
                i.remove();
            }
        }
        return size() != before;
    }

    public Object[] toArray() { return toArray(new Object[size()]); }

    @SuppressWarnings("unchecked")
    public <T> T[] toArray(T[] into) {
        if (into.length < size()) {
            into = Arrays.copyOf(into, size());
        }
        int count = 0;
        for (E element : this) {
            into[count++] = (T) element;
        }
        if (count < into.length) {
            into[count] = null;
        }
        return into;
    }

    public String toString() {
        StringBuilder out = new StringBuilder("[");
        for (Iterator<E> i = iterator(); i.hasNext(); out.append(i.hasNext() ? ", " : "")) {
            E element = i.next();
            out.append(element == this ? "(this Collection)" : element);
        }
        return out.append(']').toString();
    }
}
