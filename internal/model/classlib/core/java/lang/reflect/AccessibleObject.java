package java.lang.reflect;

import java.lang.annotation.Annotation;

public class AccessibleObject implements AnnotatedElement {
    private boolean flag;

    protected AccessibleObject() {}

    public boolean isAccessible() { return flag; }

    public void setAccessible(boolean flag) { this.flag = flag; }

    public static void setAccessible(AccessibleObject[] objects, boolean flag) {
        for (AccessibleObject object : objects) {
            object.flag = flag;
        }
    }

    public native Annotation[] getDeclaredAnnotations();

    public Annotation[] getAnnotations() { return getDeclaredAnnotations(); }

    public <T extends Annotation> T getAnnotation(Class<T> type) {
        for (Annotation a : getDeclaredAnnotations()) {
            if (type.isInstance(a)) {
                return type.cast(a);
            }
        }
        return null;
    }

    public boolean isAnnotationPresent(Class<? extends Annotation> type) { return getAnnotation(type) != null; }

    static String typeName(Class<?> type) {
        return type.isArray() ? typeName(type.getComponentType()) + "[]" : type.getName();
    }

    static String prefix(int modifiers) { return modifiers == 0 ? "" : Modifier.toString(modifiers) + ' '; }
}
