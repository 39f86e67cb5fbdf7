package java.lang.reflect;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/** Stands behind each instance of an annotation. */
final class AnnotationHandler implements InvocationHandler {
    private final Class<?> type;
    private final Map<String, Object> values = new LinkedHashMap<>();

    private AnnotationHandler(Class<?> type) { this.type = type; }

    /** The runtime gives the names and values, in turn, of the elements that have no default or override it. */
    static Object create(Class<?> type, Object[] pairs) {
        AnnotationHandler handler = new AnnotationHandler(type);
        for (Method element : type.getDeclaredMethods()) {
            handler.values.put(element.getName(), element.getDefaultValue());
        }
        for (int i = 0; i < pairs.length; i += 2) {
            handler.values.put((String) pairs[i], pairs[i + 1]);
        }
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
    }

    public Object invoke(Object proxy, Method method, Object[] arguments) {
        switch (method.getDeclaringClass() == type ? "" : method.getName()) {
            case "annotationType": return type;
            case "toString": return describe();
            case "hashCode": return describe().hashCode();
            case "equals": return type.isInstance(arguments[0]) && describe().equals(arguments[0].toString());
            default: return values.get(method.getName());
        }
    }

    private String describe() {
        StringBuilder elements = new StringBuilder();
        for (Map.Entry<String, Object> entry : values.entrySet()) {
            String value = Arrays.deepToString(new Object[] {entry.getValue()});
            elements.append(elements.length() == 0 ? "" : ", ")
                    .append(entry.getKey())
                    .append('=')
                    .append(value, 1, value.length() - 1);
        }
        return "@" + type.getName() + "(" + elements + ")";
    }
}
