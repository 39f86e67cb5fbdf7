package java.lang;

import java.io.InputStream;
import java.io.Serializable;
import java.lang.annotation.Annotation;
import java.lang.annotation.Inherited;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.GenericDeclaration;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import patchproof.builtin.Generics;

@SuppressWarnings("unchecked")
public final class Class<T> implements Serializable, AnnotatedElement, GenericDeclaration, Type {
    private Class() {}

    public static native Class<?> forName(String name) throws ClassNotFoundException;
    public static native Class<?> forName(String name, boolean initialize, ClassLoader loader)
            throws ClassNotFoundException;
    static native <T> Class<T> primitive(char descriptor);
    public native String getName();
    public native int getModifiers();
    public native Class<? super T> getSuperclass();
    public native Class<?>[] getInterfaces();
    public native Class<?> getComponentType();
    public native boolean isInterface();
    public native boolean isPrimitive();
    public native boolean isInstance(Object object);
    public native boolean isAssignableFrom(Class<?> other);
    public native T newInstance() throws InstantiationException, IllegalAccessException;
    public native Field getField(String name) throws NoSuchFieldException;
    public native Field getDeclaredField(String name) throws NoSuchFieldException;
    public native Field[] getFields();
    public native Field[] getDeclaredFields();
    public native Method getMethod(String name, Class<?>... parameters) throws NoSuchMethodException;
    public native Method getDeclaredMethod(String name, Class<?>... parameters) throws NoSuchMethodException;
    public native Method[] getMethods();
    public native Method[] getDeclaredMethods();
    public native Constructor<T> getConstructor(Class<?>... parameters) throws NoSuchMethodException;
    public native Constructor<T> getDeclaredConstructor(Class<?>... parameters) throws NoSuchMethodException;
    public native Constructor<?>[] getConstructors();
    public native Constructor<?>[] getDeclaredConstructors();
    public native Annotation[] getDeclaredAnnotations();
    private native ClassLoader definingLoader();
    /** An element of one of the dalvik.annotation annotations that dex keeps class attributes in, or null. */
    private native Object attribute(String annotation, String element);

    public ClassLoader getClassLoader() {
        ClassLoader loader = definingLoader();
        return loader != null || isPrimitive() ? loader : BootClassLoader.getInstance();
    }

    public boolean isArray() { return getComponentType() != null; }

    public boolean isEnum() { return (getModifiers() & 0x4000) != 0 && getSuperclass() == Enum.class; }

    public boolean isAnnotation() { return (getModifiers() & 0x2000) != 0; }

    public boolean isSynthetic() { return (getModifiers() & 0x1000) != 0; }

    public native boolean desiredAssertionStatus();

    public boolean isAnonymousClass() { return isNested() && attribute("InnerClass", "name") == null; }

    public boolean isLocalClass() { return attribute("EnclosingMethod", "value") != null && !isAnonymousClass(); }

    public boolean isMemberClass() { return getDeclaringClass() != null; }

    private boolean isNested() { return attribute("InnerClass", "accessFlags") != null; }

    public Class<?> getDeclaringClass() {
        return isAnonymousClass() ? null : (Class<?>) attribute("EnclosingClass", "value");
    }

    public Class<?> getEnclosingClass() {
        Member member = (Member) attribute("EnclosingMethod", "value");
        return member != null ? member.getDeclaringClass() : (Class<?>) attribute("EnclosingClass", "value");
    }

    public Method getEnclosingMethod() {
        Object member = attribute("EnclosingMethod", "value");
        return member instanceof Method ? (Method) member : null;
    }

    public Constructor<?> getEnclosingConstructor() {
        Object member = attribute("EnclosingMethod", "value");
        return member instanceof Constructor ? (Constructor<?>) member : null;
    }

    public Class<?>[] getDeclaredClasses() {
        Object[] members = (Object[]) attribute("MemberClasses", "value");
        return members == null ? new Class<?>[ 0 ] : Arrays.copyOf(members, members.length, Class[].class);
    }

    public Class<?>[] getClasses() {
        List<Class<?>> found = new ArrayList<>();
        for (Class<?> c = this; c != null; c = c.getSuperclass()) {
            for (Class<?> member : c.getDeclaredClasses()) {
                if (Modifier.isPublic(member.getModifiers())) {
                    found.add(member);
                }
            }
        }
        return found.toArray(new Class<?>[ 0 ]);
    }

    public String getSimpleName() {
        if (isArray()) {
            return getComponentType().getSimpleName() + "[]";
        }
        if (isNested()) {
            return Objects.toString(attribute("InnerClass", "name"), "");
        }
        String name = getName();
        return name.substring(
                Math.max(name.lastIndexOf('.'), definingLoader() == null ? name.lastIndexOf('$') : -1) + 1);
    }

    public String getCanonicalName() {
        if (isLocalClass() || isAnonymousClass()) {
            return null;
        }
        Class<?> outer = isArray() ? getComponentType() : getDeclaringClass();
        if (outer == null) {
            return getName();
        }
        String name = outer.getCanonicalName();
        return name == null ? null : name + (isArray() ? "[]" : "." + getSimpleName());
    }

    public Package getPackage() {
        int dot = getName().lastIndexOf('.');
        return dot < 0 ? null : new Package(getName().substring(0, dot), getClassLoader());
    }

    public T[] getEnumConstants() {
        if (!isEnum()) {
            return null;
        }
        try {
            Method values = getDeclaredMethod("values");
            values.setAccessible(true);
            return (T[]) values.invoke(null);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    public Annotation[] getAnnotations() {
        Map<Class<?>, Annotation> found = new LinkedHashMap<>();
        for (Class<?> c = this; c != null; c = c.getSuperclass()) {
            for (Annotation a : c.getDeclaredAnnotations()) {
                Class<?> type = a.annotationType();
                if (!found.containsKey(type) && (c == this || type.isAnnotationPresent(Inherited.class))) {
                    found.put(type, a);
                }
            }
        }
        return found.values().toArray(new Annotation[0]);
    }

    public <A extends Annotation> A getAnnotation(Class<A> type) {
        for (Annotation a : getAnnotations()) {
            if (type.isInstance(a)) {
                return (A) a;
            }
        }
        return null;
    }

    public boolean isAnnotationPresent(Class<? extends Annotation> type) { return getAnnotation(type) != null; }

    public TypeVariable<Class<T>>[] getTypeParameters() { return new Generics(this).variables(); }

    public Type getGenericSuperclass() { return new Generics(this).type(0, getSuperclass()); }

    public Type[] getGenericInterfaces() { return new Generics(this).types(1, 0, getInterfaces()); }

    public InputStream getResourceAsStream(String name) {
        return getResourceLoader().getResourceAsStream(resolveResourceName(name));
    }

    public URL getResource(String name) { return getResourceLoader().getResource(resolveResourceName(name)); }

    private ClassLoader getResourceLoader() {
        return getClassLoader() != null ? getClassLoader() : ClassLoader.getSystemClassLoader();
    }

    private String resolveResourceName(String name) {
        String directory = getName().substring(0, getName().lastIndexOf('.') + 1).replace('.', '/');
        return name.startsWith("/") ? name.substring(1) : directory + name;
    }

    public T cast(Object object) {
        if (object == null || isInstance(object)) {
            return (T) object;
        }
        throw new ClassCastException(object.getClass().getName() + " cannot be cast to " + getName());
    }

    public <U> Class<? extends U> asSubclass(Class<U> type) {
        if (type.isAssignableFrom(this)) {
            return (Class<? extends U>) this;
        }
        throw new ClassCastException(getName() + " cannot be cast to " + type.getName());
    }

    public String toString() { return (isPrimitive() ? "" : isInterface() ? "interface " : "class ") + getName(); }
}
