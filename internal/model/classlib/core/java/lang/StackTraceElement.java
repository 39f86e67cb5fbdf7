package java.lang;

import java.io.Serializable;

public final class StackTraceElement implements Serializable {
    private final String declaringClass, methodName, fileName;
    private final int lineNumber;

    public StackTraceElement(String type, String method, String file, int line) {
        declaringClass = type;
        methodName = method;
        fileName = file;
        lineNumber = line;
    }

    public String getClassName() { return declaringClass; }

    public String getMethodName() { return methodName; }

    public String getFileName() { return fileName; }

    public int getLineNumber() { return lineNumber; }

    public boolean isNativeMethod() { return lineNumber == -2; }

    public boolean equals(Object other) {
        return other instanceof StackTraceElement && toString().equals(other.toString());
    }

    public int hashCode() { return declaringClass.hashCode() ^ methodName.hashCode(); }

    public String toString() {
        String place = isNativeMethod() ? "Native Method"
                : fileName == null      ? "Unknown Source"
                : lineNumber < 0        ? fileName
                                        : fileName + ':' + lineNumber;
        return declaringClass + '.' + methodName + '(' + place + ')';
    }
}
