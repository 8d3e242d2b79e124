package io.leaderelection.shardrecorder;

import io.leaderelection.recorder.RecordedWrites;

import org.springframework.core.MethodParameter;
import org.springframework.http.MediaType;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.http.server.ServerHttpRequest;
import org.springframework.http.server.ServerHttpResponse;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyAdvice;

/**
 * Added to the sample from outside, to report each run of its keyed handler. The query is
 * the name of the write.
 */
@ControllerAdvice
public class RecordedOrders implements ResponseBodyAdvice<Object> {

	@Override
	public boolean supports(MethodParameter result, Class<? extends HttpMessageConverter<?>> converter) {
		return result.getContainingClass().getSimpleName().equals("TenantController");
	}

	@Override
	public Object beforeBodyWrite(Object body, MethodParameter result, MediaType type,
			Class<? extends HttpMessageConverter<?>> converter, ServerHttpRequest request,
			ServerHttpResponse response) {
		System.out.println(RecordedWrites.MARK + request.getURI().getQuery());
		return body;
	}

}
